/** A small seeded generator (xorshift32), with helpers. */
export function seeded(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1) | 1
  const next = () => {
    state ^= state << 13
    state ^= state >>> 17
    state ^= state << 5
    return (state >>> 0) / 2 ** 32
  }
  for (let warm = 0; warm < 4; warm++) next()
  const below = (n) => Math.floor(next() * n)
  return { next, below, chance: (p) => next() < p, pick: (items) => items[below(items.length)] }
}
