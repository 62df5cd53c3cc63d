// The compiler's child process. llvm-bindings never frees its memory and cannot be loaded
// in a worker, so it lives here, where it can be replaced.
import { check } from '../analysis/check.ts'
import { load } from '../analysis/load.ts'
import { Report } from '../diagnostics/diagnostic.ts'
import { Plan } from '../passes/plan.ts'
import type { Job, Reply } from './job.ts'
import { partition } from './partition.ts'
import { UnitWriter } from './unit.ts'

const send = (reply: Reply): Promise<unknown> => new Promise((sent) => process.send?.(reply, sent))

async function run(job: Job): Promise<void> {
  const [identities, texts] = [new Map(job.identities), new Map(job.texts)]
  const report = new Report()
  const files = {
    identify: (path: string) => identities.get(path) ?? path,
    read: (path: string) => texts.get(path) ?? '',
  }
  const program = check(
    load(job.entry, job.root, files, report),
    job.purpose,
    job.symbols ? new Set(job.symbols) : 'unknown',
    report,
  )
  const plan = new Plan(program, job.settings.optimise)
  const parts = partition(program, plan, job.settings.flavour === 'addon')
  for (const part of parts) {
    for (const [index, machine] of job.machines.entries()) {
      const writer = new UnitWriter(program, plan, part, machine, job.settings)
      await send({
        unit: {
          machine: index,
          isOneOfSeveral: parts.length > 1,
          isPlain: writer.isPlain,
          isHuge: writer.isHuge,
          ir: writer.write(),
        },
      })
    }
  }
}

process.on('message', (job: Job) => {
  run(job).then(
    () => send({ done: true, residentBytes: process.memoryUsage.rss() }),
    (error: Error) => send({ error: error.stack ?? String(error) }),
  )
})
process.on('disconnect', () => process.exit())
