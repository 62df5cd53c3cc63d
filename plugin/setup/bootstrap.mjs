// @ts-check
// Sets up whatever a clone lacks. With `--tests`, that includes what the tests and the benchmark drive.
import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'

process.chdir(fileURLToPath(new URL('../..', import.meta.url)))

const stamp = 'node_modules/.lockfile-hash'
const wanted = createHash('sha256').update(readFileSync('package-lock.json')).digest('hex')
if (!existsSync(stamp) || readFileSync(stamp, 'utf8') !== wanted) {
  console.error('Installing the npm packages...')
  // llvm-bindings' own script would fail without LLVM, which comes next.
  execFileSync('npm', ['install', '--ignore-scripts', '--include=dev', '--no-audit', '--no-fund'], {
    stdio: ['ignore', 2, 2],
  })
  writeFileSync(stamp, createHash('sha256').update(readFileSync('package-lock.json')).digest('hex'))
}
await import('./build.mjs')
await import(new URL('../../dist/prepare.js', import.meta.url).href)
