import type { ElementKind } from '../compiler/syntax/tree.ts'
import { docComment, generatedMark } from './comments.ts'
import type { Outline } from './outline.ts'

const elementTypes: Record<ElementKind, string> = { f64: 'double', f32: 'float', i32: 'int32_t', u8: 'uint8_t' }

/** The keywords of C and C++ that Kaleidoscope allows as names. */
const keywords = new Set(
  `alignas alignof and and_eq asm auto bitand bitor bool break case catch char class compl concept const_cast consteval
  constexpr constinit continue decltype default delete do double dynamic_cast enum explicit export false float friend goto
  inline int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register
  reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast struct switch template
  this thread_local throw true try typedef typeid typename typeof union unsigned using virtual void volatile wchar_t xor
  xor_eq linux unix size_t int32_t uint8_t NULL`.split(/\s+/),
)

/** A symbol whose name is a keyword is declared with `_` after it, and an assembler label. */
function declare(type: string, name: string, parameters: string, comment: string): string {
  const declarator = keywords.has(name) ? `${name}_${parameters} __asm__("${name}")` : name + parameters
  return `${docComment(comment.replace(/\\$/gm, '\\ .'))}${type} ${declarator};\n`
}

export function headerFor({ functions, constants }: Outline): string {
  const prototypes = functions.map(({ name, comment, parameters }) => {
    const taken = new Set(parameters.map((parameter) => parameter.name))
    const unused = (wanted: string): string => (taken.has(wanted) ? unused(`${wanted}_`) : (taken.add(wanted), wanted))
    const list = parameters.map(({ name: own, kind }) => {
      const safe = keywords.has(own) ? unused(own) : own
      return kind === 'number' ? `double ${safe}` : `${elementTypes[kind]} *${safe}, size_t ${unused(`${own}_length`)}`
    })
    return declare('double', name, `(${list.join(', ') || 'void'})`, comment)
  })
  return [
    `${generatedMark}\n#pragma once\n`,
    '#include <stddef.h>\n#include <stdint.h>\n',
    '#ifdef __cplusplus\nextern "C" {\n#endif\n',
    ...constants.map(({ name, comment }) => declare('extern const double', name, '', comment)),
    ...prototypes,
    '#ifdef __cplusplus\n}\n#endif\n',
  ].join('\n')
}
