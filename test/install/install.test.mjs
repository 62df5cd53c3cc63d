// The package as users get it. These tests build llvm-bindings again, so they have a script of their own.
import { cpSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { beforeAll, expect, test } from 'vitest'
import { exec, folder, node, output, repository } from '../support/project.mjs'

const app = {
  'package.json': '{ "type": "module", "private": true }',
  'math.kal': 'def average(x y) (x + y) * 0.5;',
  'main.js': "import { average } from './math.kal'; console.log(average(3, 4))",
  'vite.config.js':
    "import kaleidoscope from 'unplugin-kaleidoscope/vite'; export default { plugins: [kaleidoscope({ cacheDir: 'cache' })] }",
}
const npm = (cwd, ...args) => exec('npm', [...args], { cwd, env: { npm_config_prefer_offline: 'true' } })
const viteBuild = (cwd) => npm(cwd, 'exec', '--', 'vite', 'build', '--ssr', 'main.js')
let tarball

beforeAll(async () => {
  const destination = folder()
  await output(npm(repository, 'pack', '--pack-destination', destination))
  tarball = join(destination, readdirSync(destination)[0])
})

test('publint and are-the-types-wrong pass', async () => {
  expect(await output(npm(repository, 'exec', '--', 'publint', '--strict', tarball))).not.toMatch(/Errors|Warnings/)
  expect(await output(npm(repository, 'exec', '--', 'attw', tarball))).toContain('No problems found')
})

test('from a tarball, with install scripts blocked, the first error gives the command that mends it', async () => {
  const cwd = folder(app)
  await output(npm(cwd, 'install', '--ignore-scripts', tarball, 'vite'))
  const [, command] = /hint: run `npx (.*?)`/.exec((await viteBuild(cwd)).stderr)
  await output(npm(cwd, 'exec', '--', ...command.split(' ')))
  await output(viteBuild(cwd))
  expect(await output(node(['dist/main.js'], { cwd }))).toBe('3.5\n')
})

test('from a git URL', async () => {
  const origin = folder()
  const files = await output(
    exec('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], { cwd: repository }),
  )
  for (const name of files.split('\0').filter(Boolean)) cpSync(join(repository, name), join(origin, name))
  for (const args of [
    ['init'],
    ['add', '.'],
    ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid', 'commit', '-m', 'test'],
  ]) {
    await output(exec('git', args, { cwd: origin }))
  }
  const cwd = folder(app)
  await output(npm(cwd, 'install', `git+file://${origin}`, 'vite'))
  // Newer npm skips llvm-bindings' script, and then this builds it.
  await output(npm(cwd, 'exec', '--', 'kal', 'doctor', '--fix'))
  await output(viteBuild(cwd))
  expect(await output(node(['dist/main.js'], { cwd }))).toBe('3.5\n')
})
