import { fits } from './arrays.ts'
import { runAsync } from './async.ts'
import { checkArguments, errorFor } from './errors.ts'
import { makeJob, optionsOf, total } from './jobs.ts'
import type { Engine, Failure, Job, ModuleSpec, Routine } from './spec.ts'

export function routinesOf({ entries }: ModuleSpec): Routine[] {
  return entries.map(([name, traits, ...parameters], index) => ({
    index,
    name,
    traits,
    names: parameters.map((parameter) => parameter[0]),
    kinds: parameters.map((parameter) => parameter[1]),
  }))
}

/** What generated code uses, whichever engine runs it. */
export interface Module {
  fits: typeof fits
  /** Gives a plain function its name and batch methods. */
  define<Plain extends object>(index: number, plain: Plain): Plain
  /** Throws the TypeError for a plain call's arguments. */
  refuse(index: number, ...args: unknown[]): void
  fail(index: number, failure: Failure): never
  /** Runs an entry once, such as a constant's or a top-level expression's. */
  evaluate(index: number, args?: unknown[]): number
}

export function makeModule({ sites }: ModuleSpec, routines: Routine[], engine: Engine): Module {
  const single = (routine: Routine, inputs: unknown[]): Job => {
    return { routine, inputs: inputs as Job['inputs'], count: 1, out: new Float64Array(1), run: 0, threads: 1 }
  }
  const run = (job: Job): Job => {
    const failure = engine.run(job)
    if (failure) throw errorFor(failure, job.routine, sites)
    return job
  }
  return {
    fits,
    define(index, plain) {
      const routine = routines[index]
      const [map, sum, mapAsync, async] = ['map', 'sum', 'mapAsync', 'async'].map((name) => `${routine.name}.${name}`)
      const toError = (failure: Failure): Error => errorFor(failure, routine, sites)
      return Object.assign(Object.defineProperty(plain, 'name', { value: routine.name }), {
        map: (...args: unknown[]) => run(makeJob(map, routine, args, optionsOf(map, routine, args), engine, false)).out,
        sum: (...args: unknown[]) =>
          total(run(makeJob(sum, routine, args, optionsOf(sum, routine, args), engine, true))),
        async mapAsync(...args: unknown[]) {
          const options = { ...optionsOf(mapAsync, routine, args) }
          return runAsync(mapAsync, engine, makeJob(mapAsync, routine, args, options, engine, false), options, toError)
        },
        async async(...args: unknown[]) {
          const { signal } = optionsOf(async, routine, args)
          checkArguments(async, routine, args)
          return (await runAsync(async, engine, single(routine, args), { signal }, toError))[0]
        },
      })
    },
    refuse: (index, ...args) => checkArguments(routines[index].name, routines[index], args),
    fail(index, failure) {
      throw errorFor(failure, routines[index], sites)
    },
    evaluate: (index, args = []) => run(single(routines[index], args)).out[0],
  }
}
