// The language's meaning in plain JavaScript, written from its reference and sharing nothing with the compiler.

export const isTrue = (x) => x !== 0 && !Number.isNaN(x)

const bits = new DataView(new ArrayBuffer(8))

function wordsOf(x) {
  bits.setFloat64(0, x + 0)
  return Number.isNaN(x) ? [0, 0x7ff80000] : [bits.getUint32(4), bits.getUint32(0)]
}

function highProduct(a, b) {
  return Math.floor(((a >>> 16) * b + Math.floor(((a & 0xffff) * b) / 65536)) / 65536)
}

/** Philox4x32-10. */
export function random(seed, index) {
  let [k0, k1] = wordsOf(seed)
  let [a, b] = wordsOf(index)
  let c = 0
  let d = 0
  for (let round = 0; round < 10; round++) {
    const nextA = (highProduct(c, 0xcd9e8d57) ^ b ^ k0) >>> 0
    const nextC = (highProduct(a, 0xd2511f53) ^ d ^ k1) >>> 0
    b = Math.imul(c, 0xcd9e8d57) >>> 0
    d = Math.imul(a, 0xd2511f53) >>> 0
    a = nextA
    c = nextC
    k0 = (k0 + 0x9e3779b9) | 0
    k1 = (k1 + 0xbb67ae85) | 0
  }
  return (b * 2 ** 20 + (a >>> 12)) / 2 ** 52
}

/** The documented order of `sum`. */
export function sumOf(terms) {
  const whole = terms.length - (terms.length % 16)
  const partials = new Float64Array(16)
  let rest = 0
  for (let k = 0; k < terms.length; k++) {
    if (k < whole) partials[k % 16] += terms[k]
    else rest += terms[k]
  }
  for (let half = 8; half >= 1; half /= 2) for (let k = 0; k < half; k++) partials[k] += partials[k + half]
  return partials[0] + rest
}

/** The documented order of `f.sum`. */
export function batchSumOf(values) {
  const run = values.length <= 64 ? 1 : 16 * Math.ceil(values.length / 4096)
  let total = 0
  for (let first = 0; first < values.length; first += run) total += sumOf(values.slice(first, first + run))
  return total
}

const isNegative = (x) => x < 0 || Object.is(x, -0)
const skipNaN = (pick) => (a, b) => (Number.isNaN(a) ? b : Number.isNaN(b) ? a : pick(a, b))

/** The built-in functions whose results are exact, and so the same everywhere. */
export const functions = {
  sqrt: Math.sqrt,
  floor: Math.floor,
  ceil: Math.ceil,
  trunc: Math.trunc,
  abs: Math.abs,
  round: (x) => (isNegative(x) ? -Math.round(-x) : Math.round(x)),
  min: (a, b) => Math.min(a, b),
  max: (a, b) => Math.max(a, b),
  fmin: skipNaN(Math.min),
  fmax: skipNaN(Math.max),
  fmod: (a, b) => a % b,
  copysign: (a, b) => (isNegative(b) ? -Math.abs(a) : Math.abs(a)),
  random,
}

export const operators = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '%': (a, b) => a % b,
  '<': (a, b) => Number(!(a >= b)),
  '>': (a, b) => Number(a > b),
  '<=': (a, b) => Number(a <= b),
  '>=': (a, b) => Number(a >= b),
  '==': (a, b) => Number(a === b),
  '!=': (a, b) => Number(a !== b),
  ':': (a, b) => b,
}

export function checkIndex(array, index) {
  if (Number.isInteger(index) && index >= 0 && index < array.length) return index + 0
  throw Object.assign(new RangeError('bad index'), { index })
}

export function store(array, index, value) {
  if (array instanceof Float64Array || array instanceof Float32Array) return (array[index] = value)
  const [least, most] = array instanceof Int32Array ? [-(2 ** 31), 2 ** 31 - 1] : [0, 255]
  const clamped = Math.min(Math.max(value || 0, least), most)
  const rounded = Math.round(clamped)
  return (array[index] = rounded - clamped === 0.5 && rounded % 2 ? rounded - 1 : rounded)
}
