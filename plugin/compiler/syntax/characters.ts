/** Characters that word processors and web pages put in place of ASCII. */
const lookalikes: [pattern: RegExp, name: string, replacement?: string][] = [
  [/\u2212/, 'a typographic minus sign', '-'],
  [/[\u2010-\u2015]/, 'a typographic dash', '-'],
  [/[\u2018-\u201F\u00AB\u00BB]/, 'a typographic quote', '"'],
  [/[\u00D7\u00B7\u2217\u22C5]/, 'a multiplication sign', '*'],
  [/\u00F7/, 'a division sign', '/'],
  [/\u2264/, 'a less-or-equal sign', '<='],
  [/\u2265/, 'a greater-or-equal sign', '>='],
  [/\u2260/, 'a not-equal sign', '!='],
  [/\u2026/, 'an ellipsis', '..'],
  [/\u03C0/, 'the letter pi', 'pi'],
  [/\uFFFD/, 'a byte that is not UTF-8'],
  [/\p{Cf}/u, 'an invisible character'],
  [/\p{Cc}/u, 'a control character'],
]

export function describeCharacter(character: string): [description: string, replacement?: string] {
  const code = (character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')
  const [, name = `\`${character}\``, replacement] = lookalikes.find(([pattern]) => pattern.test(character)) ?? []
  return [`${name} (U+${code})`, replacement]
}
