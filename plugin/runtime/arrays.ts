import type { ParameterKind } from '../compiler/syntax/tree.ts'

export type Numbers =
  | Float64Array
  | Float32Array
  | Int32Array
  | Uint32Array
  | Int16Array
  | Uint16Array
  | Int8Array
  | Uint8Array
  | Uint8ClampedArray

// Unlike `instanceof`, this getter knows arrays from other realms, and cannot be fooled.
const tag = Object.getOwnPropertyDescriptor(Object.getPrototypeOf(Int8Array.prototype), Symbol.toStringTag)?.get

/** The name of a typed array's class; nothing for any other value. */
export const tagOf = (value: unknown): string | undefined => tag?.call(value)

/** The number that `native/elements.h` has for a typed array's kind; -1 if it has none. */
export function kindCode(value: unknown): number {
  switch (tagOf(value)) {
    case undefined:
      return -1
    case 'Float64Array':
      return 0
    case 'Float32Array':
      return 1
    case 'Int32Array':
      return 2
    case 'Uint32Array':
      return 3
    case 'Int16Array':
      return 4
    case 'Uint16Array':
      return 5
    case 'Int8Array':
      return 6
    case 'Uint8Array':
      return 7
    case 'Uint8ClampedArray':
      return 8
    default:
      return -1
  }
}

export function isNumbers(value: unknown): value is Numbers {
  return kindCode(value) >= 0 || tagOf(value) === 'Float16Array'
}

export const classNames = { f64: 'Float64Array', f32: 'Float32Array', i32: 'Int32Array', u8: 'Uint8Array' } as const

/** Whether a value will do for a parameter of a plain call. */
export function fits(value: unknown, kind: ParameterKind): boolean {
  if (kind === 'number') return typeof value === 'number'
  const code = kindCode(value)
  return kind === 'f64' ? code === 0 : kind === 'f32' ? code === 1 : kind === 'i32' ? code === 2 : code >= 7
}

export function overlap(a: Numbers, b: Numbers): boolean {
  if (a.buffer !== b.buffer) return false
  return Math.max(a.byteOffset, b.byteOffset) < Math.min(a.byteOffset + a.byteLength, b.byteOffset + b.byteLength)
}

export function bytesOf({ buffer, byteOffset, byteLength }: Numbers): Uint8Array {
  // A detached buffer allows no view, not even an empty one.
  return byteLength ? new Uint8Array(buffer, byteOffset, byteLength) : new Uint8Array()
}

/** An array of the same kind and length as `model`, over other memory. */
export function viewLike(
  model: Numbers,
  buffer: ArrayBufferLike,
  offset: number,
  length: number = model.length,
): Numbers {
  const Class = (globalThis as Record<string, unknown>)[tagOf(model) as string] as Float64ArrayConstructor
  return new Class(buffer, offset, length)
}

/** Where arrays go in one stretch of memory from `start` on, so that those that overlap still do. */
export function layOut(arrays: Numbers[], start: number): { offsets: number[]; end: number } {
  const offsets: number[] = []
  const buffers = arrays.map(({ buffer }) => buffer)
  const order = [...arrays.keys()].toSorted(
    (a, b) => buffers.indexOf(buffers[a]) - buffers.indexOf(buffers[b]) || arrays[a].byteOffset - arrays[b].byteOffset,
  )
  let [end, shift] = [start, 0]
  order.forEach((index, place) => {
    const { byteOffset, byteLength } = arrays[index]
    const continues = place > 0 && buffers[index] === buffers[order[place - 1]] && byteOffset + shift < end
    // A shift by a multiple of 16 keeps every array aligned.
    if (!continues) shift = Math.ceil((end - byteOffset) / 16) * 16
    offsets[index] = byteOffset + shift
    end = Math.max(end, offsets[index] + byteLength)
  })
  return { offsets, end }
}

/** Shared memory can neither move nor shrink. */
export const isShared = (array: Numbers): boolean => array.buffer[Symbol.toStringTag] === 'SharedArrayBuffer'

/** Only what a call changed, so that others' writes to the rest are kept. */
export function writeChanges(to: Numbers, before: Numbers, after: Numbers): void {
  for (let at = 0; at < after.length; at++) if (!Object.is(before[at], after[at])) to[at] = after[at]
}
