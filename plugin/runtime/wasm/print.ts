/** C's `%f`, which rounds ties to even and never uses an exponent. */
function fixed(number: number): string {
  if (Number.isNaN(number)) return 'nan'
  const size = Math.abs(number)
  let digits = size === Infinity ? 'inf' : size >= 1e21 ? `${BigInt(size)}.000000` : size.toFixed(6)
  // Only an odd number of 128ths is a tie, and `toFixed` rounds those up.
  if ((size * 128) % 2 === 1 && /[02468]5$/.test(size.toFixed(7))) digits = size.toFixed(7).slice(0, -1)
  return (number < 0 || Object.is(number, -0) ? '-' : '') + digits
}

export interface Printer {
  byte(byte: number): void
  number(number: number): void
}

/** Prints to standard error in Node, and to the console by lines in a browser. */
export function makePrinter(): Printer {
  const fs = globalThis.process?.getBuiltinModule?.('node:fs')
  const line: number[] = []
  const write = (bytes: Uint8Array): void => {
    while (fs && bytes.length > 0) {
      try {
        bytes = bytes.subarray(fs.writeSync(2, bytes))
      } catch (error) {
        if ((error as { code?: string }).code !== 'EAGAIN') return
      }
    }
    for (const byte of bytes) {
      if (byte !== 10) line.push(byte)
      else console.log(new TextDecoder().decode(Uint8Array.from(line.splice(0))))
    }
  }
  return {
    byte: (byte) => write(Uint8Array.of(byte)),
    number: (number) => write(new TextEncoder().encode(`${fixed(number)}\n`)),
  }
}
