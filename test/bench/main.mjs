// `npm run bench -- [SECTION...] [--chart]`. With --chart, the README's chart is drawn again.
import { availableParallelism, cpus } from 'node:os'
import { parseArgs } from 'node:util'
import { table, targets } from './harness.mjs'

const sections = ['batches', 'calls', 'examples', 'wide', 'accuracy', 'builds']
const { values, positionals } = parseArgs({ options: { chart: { type: 'boolean' } }, allowPositionals: true })
const unknown = positionals.find((name) => !sections.includes(name))
if (unknown) throw new Error(`there is no section ${unknown}; they are ${sections.join(', ')}`)

console.log(`${cpus()[0].model}, ${availableParallelism()} cores, Node ${process.version}`)
console.log("A ratio is the peer's time over ours, so above 1 we are faster.")
for (const name of positionals.length > 0 ? positionals : sections) await (await import(`./${name}.mjs`)).main(values)
table('Targets', ['Measure', 'Target', 'Measured', ''], targets)
