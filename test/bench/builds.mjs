import { execFileSync, spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { gzipSync } from 'node:zlib'
import { rollup } from 'rollup'
import { build, createServer } from 'vite'
import { compile } from '../../dist/index.js'
import inRollup from '../../dist/rollup.js'
import inVite from '../../dist/vite.js'
import { here, race, scratch, table, target, time } from './harness.mjs'
import { clang, compileAssemblyScript } from './peers.mjs'

// Loading certificates would slow `node -e 0`, and flatter what is measured against it.
delete process.env.NODE_EXTRA_CA_CERTS

const root = join(scratch, 'builds')
const cacheDir = join(root, 'cache')
const kal = here('../../dist/kal.cjs')
const save = (name, text) => (writeFileSync(join(root, name), text), join(root, name))
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1]
const range = (length) => Array.from({ length }, (_, at) => at)

async function timed(work) {
  const started = performance.now()
  await work()
  return performance.now() - started
}

/** A third each of formulas, branches and loops, in both languages. */
function functions(count, salt = 0) {
  const pairs = range(count).map((at) => {
    const k = at + salt + 0.5
    const [inKal, inC] = [
      [`(x * ${k} + y) * (x - y) / (${k} + x * x)`, `return (x * ${k} + y) * (x - y) / (${k} + x * x);`],
      [
        `if x > y then f${at - 1}(x, ${k}) else sqrt(y * y + ${k})`,
        `return x > y ? f${at - 1}(x, ${k}) : sqrt(y * y + ${k});`,
      ],
      [`{ while x > ${k} { x = x * 0.5; y = y + x } y }`, `while (x > ${k}) { x = x * 0.5; y = y + x; } return y;`],
    ][at % 3]
    return [`def f${at}(x, y) ${inKal};`, `double f${at}(double x, double y) { ${inC} }`]
  })
  return [pairs.map((pair) => pair[0]).join('\n'), `#include <math.h>\n${pairs.map((pair) => pair[1]).join('\n')}`]
}

function descendants(pid) {
  try {
    return readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8')
      .split(' ')
      .filter(Boolean)
      .flatMap((child) => [child, ...descendants(child)])
  } catch {
    return []
  }
}

function residentMegabytes(pid) {
  try {
    return Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024
  } catch {
    return 0
  }
}

/** Runs `kal` until it exits by itself, and samples all its processes. */
async function watchKal(...args) {
  const child = spawn(process.execPath, [kal, ...args], {
    cwd: root,
    env: { ...process.env, KAL_CACHE_DIR: cacheDir },
    stdio: 'inherit',
  })
  const peak = { processes: 0, megabytes: 0 }
  const timer = setInterval(() => {
    const pids = [child.pid, ...descendants(child.pid)]
    peak.processes = Math.max(peak.processes, pids.length)
    peak.megabytes = Math.max(
      peak.megabytes,
      pids.reduce((total, pid) => total + residentMegabytes(pid), 0),
    )
  }, 50)
  const ms = await timed(() => once(child, 'exit'))
  clearInterval(timer)
  if (child.exitCode !== 0) throw new Error('the build failed')
  return { ms, ...peak }
}

const devServer = () =>
  createServer({
    root,
    configFile: false,
    logLevel: 'error',
    plugins: [inVite({ cacheDir, dts: false })],
    server: { middlewareMode: true, ws: false },
  })

async function editToResult(name, textFor, expectedFor, edits) {
  const path = save(name, textFor(0))
  const server = await devServer()
  const { runner } = server.environments.ssr
  await runner.import(path)
  const times = []
  for (const edit of range(edits + 1).slice(1)) {
    await sleep(300)
    const editAndCall = async () => {
      const changed = once(server.watcher, 'change')
      save(name, textFor(edit))
      await changed
      while ((await runner.import(path)).edited(3, 4) !== expectedFor(edit)) await sleep(0)
    }
    times.push(await timed(editAndCall))
  }
  await server.close()
  return median(times)
}

/** What a process holds after each 250 edits, all of which it compiles, loads and runs. */
async function memoryOverEdits() {
  const path = save('edits.kal', '')
  const server = await devServer()
  const samples = []
  for (const edit of range(1001)) {
    save('edits.kal', `def edited(x y) x * ${edit} + y`)
    server.environments.ssr.moduleGraph.onFileChange(path)
    if ((await server.ssrLoadModule(path)).edited(1, 0) !== edit) throw new Error('an edit was missed')
    if (edit % 250 > 0) continue
    globalThis.gc()
    samples.push([
      edit,
      ...[[process.pid], descendants(process.pid)].map((pids) =>
        pids.reduce((total, pid) => total + residentMegabytes(pid), 0).toFixed(0),
      ),
    ])
  }
  await server.close()
  table('A dev server over 1,000 edits', ['Edits', 'Its resident MB', "Its tools'"], samples)
}

export async function main() {
  mkdirSync(root)
  const rows = []
  const average = save('average.kal', 'def average(x y) (x + y) * 0.5;')
  const { addon } = await compile(average, { cacheDir })
  target('The addon for `average`, in KB', addon.bytes.length / 1000, 100, true)
  const entry = save('browser.js', "import { average } from './average.kal'; console.log(average(3, 4))")
  const bundled = await build({
    root,
    configFile: false,
    logLevel: 'error',
    plugins: [inVite({ cacheDir, dts: false })],
    build: { write: false, rolldownOptions: { input: entry } },
  })
  target('A browser bundle with `average`, in gzipped KB', gzipSync(bundled.output[0].code).length / 1000, 6, true)

  const edited = (k) => `def edited(x y) (x + y) * ${k};\n`
  const small = await editToResult('small.kal', edited, (k) => 7 * k, 15)
  const inAssemblyScript = []
  for (const k of range(20))
    inAssemblyScript.push(
      await timed(() => compileAssemblyScript(`export function edited(x: f64, y: f64): f64 { return (x + y) * ${k} }`)),
    )
  const warm = median(inAssemblyScript.slice(5))
  rows.push([
    'Edit one function, to its result in Vite dev',
    time(small),
    `AssemblyScript's warm compiler ${time(warm)}`,
  ])
  target("Edit to result against AssemblyScript's warm compiler", warm / small, 2)
  rows.push([
    'The same in a module of 1,000 functions',
    time(
      await editToResult(
        'large.kal',
        (k) => edited(k) + functions(1000)[0],
        (k) => 7 * k,
        3,
      ),
    ),
  ])

  const [thousand, inC] = functions(1000, 1)
  const cold = await watchKal('build', save('thousand.kal', thousand), '-o', 'out')
  const withClang = await timed(() =>
    execFileSync(clang, ['-O3', '-c', save('thousand.c', inC), '-o', join(root, 'thousand.o')]),
  )
  const tenfold = await watchKal('build', save('tenfold.kal', functions(10_000, 2)[0]), '-o', 'out')
  rows.push([
    'Cold production build of 1,000 functions',
    time(cold.ms),
    `${cold.megabytes.toFixed(0)} MB; clang -O3 ${time(withClang)}`,
  ])
  rows.push(['The same of 10,000', time(tenfold.ms), `${tenfold.megabytes.toFixed(0)} MB`])
  target("1,000 functions, in multiples of clang's time", cold.ms / withClang, 6, true)
  target('Ten times the functions: time', tenfold.ms / cold.ms, 12, true)
  target('Ten times the functions: memory', tenfold.megabytes / cold.megabytes, 12, true)

  const modules = range(100).map((at) => save(`m${at}.kal`, `def f${at}(x y) x * ${at} + y;`))
  const many = await watchKal('build', ...modules, '-o', 'out')
  rows.push(['100 cold modules', time(many.ms), `at most ${many.processes} processes`])
  for (const at of range(100)) save(`m${at}.js`, `export const f${at} = (x, y) => x * ${at} + y`)
  const bundle = (extension) => {
    const input = save(
      `all-${extension}.js`,
      range(100)
        .map((at) => `export * from './m${at}.${extension}'`)
        .join('\n'),
    )
    return async () => (await rollup({ input, plugins: [inRollup({ cacheDir })] })).generate({})
  }
  await bundle('kal')()
  const warmBuild = await race({ kal: bundle('kal'), js: bundle('js') })
  rows.push(['Warm cache, for each module in Rollup', time((warmBuild.kal - warmBuild.js) / 100)])
  target('Warm cache, added ms for each module', (warmBuild.kal - warmBuild.js) / 100, 5, true)

  const command =
    (...args) =>
    () =>
      spawnSync(process.execPath, args, { cwd: root, env: { ...process.env, KAL_CACHE_DIR: cacheDir } })
  const program = save('program.kal', 'def average(x y) (x + y) * 0.5; average(3, 4)')
  const starts = await race(
    {
      node: command('-e', '0'),
      '--help': command(kal, '--help'),
      check: command(kal, 'check', program),
      run: command(kal, 'run', program),
    },
    { rounds: 20 },
  )
  for (const name of ['--help', 'check', 'run']) {
    rows.push([
      `\`kal ${name}\`${name === 'run' ? ', cached' : ''}`,
      time(starts[name]),
      `\`node -e 0\` ${time(starts.node)}`,
    ])
    target(`\`kal ${name}\`, in multiples of \`node -e 0\``, starts[name] / starts.node, 2, true)
  }
  table('Builds', ['Work', 'Time', 'Beside it'], rows)
  await memoryOverEdits()
  rmSync(root, { recursive: true })
}
