import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import cachedir from 'cachedir'
import { digest } from './disk.ts'

const defaultMegabytes = 256
const diskBlock = 4096
const hashLength = 40
const hour = 3600_000
/** Pruning only touches files with these names, since `cacheDir` may hold other things. */
const ownFile = /^[\da-f]{40}\.(entry|node|wasm|txt)(\.\d+-\w+\.part)?$/

/** How much this process has written to each cache since it last pruned it. */
const written = new Map<string, number>()

/** Writes a file whole or not at all. A file in its place is replaced, never changed, so a loaded addon is safe. */
export function writeWhole(path: string, data: string | Uint8Array, mode?: number): void {
  const part = `${path}.${process.pid}-${Math.random().toString(36).slice(2)}.part`
  try {
    writeFileSync(part, data, { mode })
    renameSync(part, path)
  } catch (error) {
    rmSync(part, { force: true })
    throw Object.assign(error as Error, { path })
  }
}

export async function inScratchFolder<Result>(use: (folder: string) => Promise<Result>): Promise<Result> {
  const folder = mkdtempSync(join(tmpdir(), 'kal-'))
  try {
    return await use(folder)
  } finally {
    rmSync(folder, { recursive: true, force: true })
  }
}

export interface Binary {
  hash: string
  path: string
  bytes: Uint8Array
}

/** Files named by hashes, and checked against a hash when read. The least recently used go when it is full. */
export class Cache {
  readonly folder: string

  constructor(folder = process.env.KAL_CACHE_DIR || cachedir('unplugin-kaleidoscope')) {
    this.folder = resolve(folder)
  }

  get(key: string): Buffer | undefined {
    const stored = this.#read(`${key}.entry`)
    const data = stored?.subarray(hashLength)
    return data && stored?.toString('latin1', 0, hashLength) === digest(data) ? data : undefined
  }

  set(key: string, data: Uint8Array): void {
    this.#write(`${key}.entry`, Buffer.concat([Buffer.from(digest(data)), data]))
  }

  async remember(key: string, make: () => Promise<Buffer>): Promise<Buffer> {
    const found = this.get(key)
    if (found) return found
    const made = await make()
    this.set(key, made)
    return made
  }

  getBinary(hash: string, extension: string): Binary | undefined {
    const bytes = this.#read(hash + extension)
    return bytes && digest(bytes) === hash ? { hash, bytes, path: join(this.folder, hash + extension) } : undefined
  }

  addBinary(bytes: Uint8Array, extension: string): Binary {
    const hash = digest(bytes)
    return this.getBinary(hash, extension) ?? { hash, bytes, path: this.#write(hash + extension, bytes) }
  }

  #read(name: string): Buffer | undefined {
    const path = join(this.folder, name)
    let bytes
    try {
      bytes = readFileSync(path)
      utimesSync(path, new Date(), new Date())
    } catch {
      // What cannot be read is built again, and a read-only cache still serves.
    }
    return bytes
  }

  #write(name: string, data: Uint8Array): string {
    mkdirSync(this.folder, { recursive: true })
    const limit = (Number(process.env.KAL_CACHE_MB) || defaultMegabytes) * 2 ** 20
    // A new process prunes with a chance in proportion to what it writes, so that short builds seldom pay for it.
    const since = (written.get(this.folder) ?? (Math.random() * limit) / 16) + data.length + diskBlock
    written.set(this.folder, since > limit / 16 ? 0 : since)
    if (since > limit / 16) this.#prune(limit)
    const path = join(this.folder, name)
    writeWhole(path, data)
    return path
  }

  #prune(limit: number): void {
    const files = readdirSync(this.folder).flatMap((name) => {
      const path = join(this.folder, name)
      const status = ownFile.test(name) && statSync(path, { throwIfNoEntry: false })
      return status ? [{ path, used: status.mtimeMs, size: status.size + diskBlock }] : []
    })
    let kept = 0
    for (const { path, used, size } of files.toSorted((a, b) => b.used - a.used)) {
      const isStale = path.endsWith('.part') ? used < Date.now() - hour : (kept += size) > limit
      if (isStale) rmSync(path, { force: true })
    }
  }
}
