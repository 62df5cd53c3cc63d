import type { Token } from './tokenizer.ts'

const variables = 'a block declares its variables with `var`'

/** JavaScript that is not Kaleidoscope, by the tokens before and at the error. */
const habits: [before: RegExp, at: RegExp, hint: string][] = [
  [/^return$/, /^/, "there is no `return`: a block's value is its last item's"],
  [/^let$/, /^\w/, variables],
  [/^[{;]$/, /^const$/, variables],
  [/^[-+*/%]$/, /^=$/, 'there is no compound assignment: write `x = x + 1`'],
  [/^\+$/, /^\+$/, 'there is no `++`: write `x = x + 1`'],
  [/^=$/, /^=$/, 'compare with `==` or `!=`'],
  [/^\)$/, /^=$/, "a function's body follows its parameters, with no `=`"],
]

export function hintForHabit(previous: Token, token: Token): string | undefined {
  return habits.find(([before, at]) => before.test(previous.text) && at.test(token.text))?.[2]
}
