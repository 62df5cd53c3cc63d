import { classNames, fits, tagOf } from './arrays.ts'
import * as Code from './codes.ts'
import type { Failure, Routine, SiteSpec } from './spec.ts'

function describe(value: unknown): string {
  if (value === undefined || value === null) return String(value)
  const name = tagOf(value) ?? (Array.isArray(value) ? 'array' : typeof value)
  return `${/^[aoI]/.test(name) ? 'an' : 'a'} ${name}`
}

export function wrongType(caller: string, what: string, expected: string, value: unknown): TypeError {
  return new TypeError(`${caller}: ${what} must be ${expected}, but is ${describe(value)}`)
}

export function wrongArgument(caller: string, { names, kinds }: Routine, at: number, value: unknown): TypeError {
  const kind = kinds[at]
  const expected = kind === 'number' ? 'a number' : `${kind === 'i32' ? 'an' : 'a'} ${classNames[kind]}`
  return wrongType(caller, `\`${names[at]}\``, expected, value)
}

/** Throws for the first argument that does not suit a plain call. */
export function checkArguments(caller: string, routine: Routine, args: unknown[]): void {
  routine.kinds.forEach((kind, at) => {
    if (!fits(args[at], kind)) throw wrongArgument(caller, routine, at, args[at])
  })
}

export function errorFor(
  [code, index = 0, length, message]: Failure,
  { name, names }: Routine,
  sites: SiteSpec[],
): Error {
  if (code === Code.overflow) return new RangeError(`${name}: recursion is too deep for the stack`)
  if (code === Code.shortArray) return new RangeError(`${name}: an array was detached or shrunk during the call`)
  if (code === Code.overlap)
    return new RangeError(
      `${name}: \`out\` overlaps \`${names[index]}\`; it may only be the very same view as an input`,
    )
  if (code < 0) return new Error(`${name}: ${message}`)
  const [place, array, hint] = sites[code]
  const problem = Number.isInteger(index)
    ? `is out of range for \`${array}\`, of length ${length}`
    : `of \`${array}\` is not a whole number`
  return new RangeError(`${place}: index ${index} ${problem}${(index === length && hint) || ''}`)
}
