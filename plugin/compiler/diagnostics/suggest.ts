import { distance } from 'fastest-levenshtein'

/** A "did you mean" hint, if a candidate is close enough to be a slip of the keyboard. */
export function didYouMean(word: string, candidates: Iterable<string>): string | undefined {
  let best: string | undefined
  let least = Math.max(1, Math.ceil(word.length / 3)) + 1
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - word.length) >= least) continue
    const edits = distance(word.toLowerCase(), candidate.toLowerCase())
    if (edits < least && edits < word.length) [best, least] = [candidate, edits]
  }
  return best && `did you mean \`${best}\`?`
}
