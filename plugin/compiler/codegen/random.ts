// Philox4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3" (2011).
// The key is the seed's 64 bits, and the counter the index's. Each 32-bit word sits in a 64-bit lane.
import type llvm from 'llvm-bindings'
import type { Lanes } from './lanes.ts'

const rounds = 10
const multipliers = [0xd2511f53, 0xcd9e8d57]
const keySteps = [0x9e3779b9, 0xbb67ae85]

export function emitRandom(builder: llvm.IRBuilder, lanes: Lanes, seed: llvm.Value, index: llvm.Value): llvm.Value {
  // Words keep stray high bits until a multiplication, which on x86 drops them for nothing.
  const low = (word: llvm.Value): llvm.Value => builder.CreateAnd(word, lanes.int(2 ** 32 - 1))
  const high = (bits: llvm.Value): llvm.Value => builder.CreateLShr(bits, lanes.int(32))
  const wordsOf = (x: llvm.Value): llvm.Value[] => {
    // -0 counts as 0, and every NaN as one.
    const canonical = builder.CreateSelect(
      builder.CreateFCmpOEQ(x, x),
      builder.CreateFAdd(x, lanes.constant(0)),
      lanes.constant(NaN),
    )
    return [lanes.bitsOf(canonical), high(lanes.bitsOf(canonical))]
  }
  let key = wordsOf(seed)
  let words = [...wordsOf(index), lanes.int(0), lanes.int(0)]
  for (let round = 0; round < rounds; round++) {
    const [first, second] = multipliers.map((factor, at) => builder.CreateMul(low(words[2 * at]), lanes.int(factor)))
    words = [
      builder.CreateXor(high(second), builder.CreateXor(words[1], key[0])),
      second,
      builder.CreateXor(high(first), builder.CreateXor(words[3], key[1])),
      first,
    ]
    key = key.map((word, at) => builder.CreateAdd(word, lanes.int(keySteps[at])))
  }
  const bits = builder.CreateOr(builder.CreateShl(words[1], lanes.int(32)), low(words[0]))
  // The top 52 bits become the fraction of a number in [1, 2).
  const one = lanes.constant(1)
  return builder.CreateFSub(
    lanes.fromBits(builder.CreateOr(builder.CreateLShr(bits, lanes.int(12)), lanes.bitsOf(one))),
    one,
  )
}
