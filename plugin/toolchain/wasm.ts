import type { Target } from './llvm.ts'

export const wasmTarget: Target = {
  triple: 'wasm32-unknown-unknown',
  features: '+simd128,+bulk-memory,+nontrapping-fptoint,+sign-ext',
}

/** An object is a valid module as it is. Its custom sections, which come last, are only for a linker. */
export function moduleOf(object: Uint8Array): Uint8Array {
  let at = 8
  while (at < object.length && object[at] !== 0) {
    // A section is its kind, its size in LEB128, and its contents.
    let size = 0
    for (let scale = 1, isLast = false; !isLast; scale *= 128) {
      size += (object[++at] & 127) * scale
      isLast = object[at] < 128
    }
    at += 1 + size
  }
  return object.subarray(0, at)
}
