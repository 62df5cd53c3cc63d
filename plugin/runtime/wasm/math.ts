/** C's functions, where `Math` has none or gives it another meaning. */
export default {
  fmod: (x: number, y: number): number => x % y,
  exp2: (x: number): number => 2 ** x,
  pow: (x: number, y: number): number => (x === 1 || (x === -1 && Math.abs(y) === Infinity) ? 1 : x ** y),
}
