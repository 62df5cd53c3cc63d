import { resolve } from 'node:path'
import { describeLlvm } from '../toolchain/llvm.ts'
import { choicesFor, resolveTarget } from '../toolchain/targets.ts'
import type { Choice } from '../toolchain/targets.ts'
import { parse } from './arguments.ts'

function table(title: string, choices: Choice[]): string {
  const width = Math.max(...choices.map(({ name }) => name.length))
  return [`${title}:`, ...choices.map(({ name, description }) => `  ${name.padEnd(width)} - ${description}`)].join('\n')
}

export async function main(args: string[]): Promise<void> {
  const { values, positionals } = parse('targets', args, { load: { type: 'string', multiple: true } }, [0, 1])
  const load = values.load?.map((path) => resolve(path))
  const [triple] = positionals
  if (triple === undefined) {
    const { version, defaultTriple, hostCpu, backEnds } = await describeLlvm(load)
    console.log(
      `LLVM ${version}\nDefault target: ${defaultTriple}\nHost CPU: ${hostCpu}\n\n${table('Registered targets', backEnds)}`,
    )
  } else {
    const { cpus, features } = await choicesFor(await resolveTarget({ triple, load }))
    console.log(`${table(`CPUs of ${triple}`, cpus)}\n\n${table(`Features of ${triple}`, features)}`)
  }
}
