// llvm-bindings cannot make vector types, shuffles, alignments or fast-math flags. So every module starts
// from these small helpers in LLVM's own text, which the optimiser inlines. A width of 1 is scalar.
import { elementKinds } from '../syntax/tree.ts'
import type { ElementKind } from '../syntax/tree.ts'

export const elementTypes: Record<ElementKind, { type: string; bytes: number; mangled: string }> = {
  f64: { type: 'double', bytes: 8, mangled: 'f64' },
  f32: { type: 'float', bytes: 4, mangled: 'f32' },
  i32: { type: 'i32', bytes: 4, mangled: 'i32' },
  u8: { type: 'i8', bytes: 1, mangled: 'i8' },
}

export const vectorOf = (width: number, type: string): string => (width === 1 ? type : `<${width} x ${type}>`)
export const intrinsicName = (name: string, width: number): string =>
  `llvm.${name}.${width === 1 ? '' : `v${width}`}f64`

const list = (width: number, item: (lane: number) => string): string =>
  `<${Array.from({ length: width }, (_, lane) => item(lane)).join(', ')}>`
const splatOf = (width: number, type: string, value: string | number): string =>
  width === 1 ? String(value) : list(width, () => `${type} ${value}`)

/** Lanes `first` and on of a vector, or of two joined. */
export function lanesOf(type: string, width: number, sources: string[], first: number, count: number): string {
  const [a, b = 'undef'] = sources
  const vector = vectorOf(width, type)
  return `shufflevector ${vector} ${a}, ${vector} ${b}, <${count} x i32> ${list(count, (lane) => `i32 ${first + lane}`)}`
}

export function helper(result: string, name: string, parameters: string, ...lines: string[]): string {
  return `define internal ${result} @kal.${name}(${parameters}) alwaysinline nounwind {\n  ${lines.join('\n  ')}\n}`
}

export function arithmetic(width: number, fastMath: boolean): string[] {
  const double = vectorOf(width, 'double')
  const loose = (op: string): string =>
    helper(
      double,
      `${op}.${width}`,
      `${double} %a, ${double} %b`,
      `%r = f${op} reassoc contract ${double} %a, %b`,
      `ret ${double} %r`,
    )
  return [
    ...['sqrt', 'floor', 'ceil', 'trunc', 'fabs'].map(
      (op) => `declare ${double} @${intrinsicName(op, width)}(${double})`,
    ),
    `declare ${double} @${intrinsicName('copysign', width)}(${double}, ${double})`,
    ...(fastMath ? ['add', 'sub', 'mul', 'div'].map(loose) : []),
  ]
}

export function lanes(width: number, registerLanes: number, withArrays: boolean): string[] {
  const [double, mask, bits] = ['double', 'i64', 'i1'].map((type) => vectorOf(width, type))
  const splat = (name: string, type: string): string =>
    helper(
      vectorOf(width, type),
      `${name}.${width}`,
      `${type} %x`,
      `%one = insertelement ${vectorOf(width, type)} undef, ${type} %x, i32 0`,
      `%all = shufflevector ${vectorOf(width, type)} %one, ${vectorOf(width, type)} undef, <${width} x i32> zeroinitializer`,
      `ret ${vectorOf(width, type)} %all`,
    )
  const halvings = []
  for (let wide = width; wide > registerLanes; wide /= 2) {
    halvings.push(
      `%low${wide} = ${lanesOf('i64', wide, [`%m${wide}`], 0, wide / 2)}`,
      `%high${wide} = ${lanesOf('i64', wide, [`%m${wide}`], wide / 2, wide / 2)}`,
      `%m${wide / 2} = or <${wide / 2} x i64> %low${wide}, %high${wide}`,
    )
  }
  const signs = (count: number): string[] => [
    `%on = icmp slt <${count} x i64> %m${count}, zeroinitializer`,
    `%bits = bitcast <${count} x i1> %on to i${count}`,
  ]
  return [
    `declare void @kal.types.${width}(${double}, ${mask}, ${bits})`,
    `declare ${double} @${intrinsicName('arithmetic.fence', width)}(${double})`,
    splat('splat', 'double'),
    splat('splatInteger', 'i64'),
    helper(double, `iota.${width}`, '', `ret ${double} ${list(width, (lane) => `double ${lane}.0`)}`),
    helper(mask, `iotaInteger.${width}`, '', `ret ${mask} ${list(width, (lane) => `i64 ${lane}`)}`),
    ...['first', 'second'].map((name, lane) =>
      helper(
        'double',
        `${name}.${width}`,
        `${double} %x`,
        `%r = extractelement ${double} %x, i32 ${lane}`,
        'ret double %r',
      ),
    ),
    helper(
      'i1',
      `any.${width}`,
      `${mask} %m${width}`,
      ...halvings,
      ...signs(registerLanes),
      `%r = icmp ne i${registerLanes} %bits, 0`,
      'ret i1 %r',
    ),
    helper(
      'i32',
      `bits.${width}`,
      `${mask} %m${width}`,
      ...signs(width),
      `%r = zext i${width} %bits to i32`,
      'ret i32 %r',
    ),
    helper(
      'void',
      `store.${width}`,
      `double* %at, ${double} %x`,
      `%p = bitcast double* %at to ${double}*`,
      `store ${double} %x, ${double}* %p, align 8`,
      'ret void',
    ),
    ...(withArrays ? elementKinds : (['f64'] as const)).flatMap((kind) => reads(width, kind, withArrays)),
  ]
}

/** A typed array is only aligned to its elements. */
function reads(width: number, kind: ElementKind, withGather: boolean): string[] {
  const { type, bytes, mangled } = elementTypes[kind]
  const [vector, pointers, bits] = [type, `${type}*`, 'i1'].map((each) => vectorOf(width, each))
  const intrinsic = `@llvm.masked.gather.v${width}${mangled}.v${width}p0${mangled}`
  const load = helper(
    vector,
    `load.${kind}.${width}`,
    `${type}* %at`,
    `%p = bitcast ${type}* %at to ${vector}*`,
    `%r = load ${vector}, ${vector}* %p, align ${bytes}`,
    `ret ${vector} %r`,
  )
  if (!withGather) return [load]
  return [
    load,
    `declare ${vector} ${intrinsic}(${pointers}, i32, ${bits}, ${vector})`,
    helper(
      vector,
      `gather.${kind}.${width}`,
      `${type}* %data, <${width} x i64> %index`,
      `%at = getelementptr ${type}, ${type}* %data, <${width} x i64> %index`,
      `%r = call ${vector} ${intrinsic}(${pointers} %at, i32 ${bytes}, ${bits} ${splatOf(width, 'i1', 1)}, ${vector} undef)`,
      `ret ${vector} %r`,
    ),
  ]
}
