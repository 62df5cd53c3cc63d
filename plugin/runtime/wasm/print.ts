/** C's `%f`, which rounds ties to even and never uses an exponent. */
function fixed(number: number): string {
  if (Number.isNaN(number)) return 'nan'
  const size = Math.abs(number)
  let digits = size === Infinity ? 'inf' : size >= 1e21 ? `${BigInt(size)}.000000` : size.toFixed(6)
  // Only an odd number of 128ths is a tie, and `toFixed` rounds those up.
  if ((size * 128) % 2 === 1 && /[02468]5$/.test(size.toFixed(7))) digits = size.toFixed(7).slice(0, -1)
  return (number < 0 || Object.is(number, -0) ? '-' : '') + digits
}

const fs = globalThis.process?.getBuiltinModule?.('node:fs')
const line: number[] = []

/** To standard error in Node, and to the console by lines in a browser. */
function write(bytes: Uint8Array): void {
  for (let written = 0; fs && written < bytes.length;) {
    try {
      written += fs.writeSync(2, bytes, written)
    } catch (error) {
      if ((error as { code?: string }).code !== 'EAGAIN') return
    }
  }
  for (const byte of fs ? [] : bytes) {
    if (byte === 10) console.log(new TextDecoder().decode(Uint8Array.from(line.splice(0))))
    else line.push(byte)
  }
}

export default {
  kal_put_byte: (byte: number): void => write(Uint8Array.of(byte)),
  kal_put_number: (number: number): void => write(new TextEncoder().encode(`${fixed(number)}\n`)),
}
