import { readFileSync } from 'node:fs'
import { relative, resolve } from 'node:path'
import type { Outline } from '../bindings/outline.ts'
import type { Diagnostic } from '../compiler/diagnostics/diagnostic.ts'
import { buildId } from '../package.ts'
import { Cache } from './cache.ts'
import type { Binary } from './cache.ts'
import { digest } from './disk.ts'
import type { Disk } from './disk.ts'
import { toolsIdentity } from './find.ts'

export interface Build {
  outline: Outline
  warnings: Diagnostic[]
  bytes: Uint8Array
  extension: '.node' | '.wasm' | '.txt'
}

export interface Kept extends Pick<Build, 'outline' | 'warnings'> {
  binary: Binary
  dependencies: string[]
}

interface Manifest extends Omit<Build, 'bytes'> {
  hash: string
  dependencies: [relativePath: string, hash: string | undefined][]
}

function hashOfFile(path: string): string | undefined {
  try {
    return digest(readFileSync(path))
  } catch {
    return undefined
  }
}

function find(cache: Cache, key: string, folder: string): Kept | undefined {
  const stored = cache.get(key)
  if (!stored) return undefined
  const manifest = JSON.parse(stored.toString()) as Manifest
  const dependencies = manifest.dependencies.map(([path]) => resolve(folder, path))
  if (dependencies.some((path, index) => hashOfFile(path) !== manifest.dependencies[index][1])) return undefined
  const binary = cache.getBinary(manifest.hash, manifest.extension)
  return binary && { ...manifest, binary, dependencies }
}

/** A module's key covers its own text. Its entry lists what it imported, so that a hit needs no parsing. */
export async function throughCache(
  disk: Disk,
  cacheDir: string | undefined,
  settings: { debug?: boolean },
  build: (cache: Cache) => Promise<Build>,
): Promise<Kept> {
  const cache = new Cache(cacheDir)
  const key = digest(
    JSON.stringify([buildId, toolsIdentity(), settings, disk.name, settings.debug && disk.root, disk.read(disk.entry)]),
  )
  const found = find(cache, key, disk.folder)
  if (found) return found
  const { bytes, ...built } = await build(cache)
  const binary = cache.addBinary(bytes, built.extension)
  const { dependencies } = disk
  const manifest: Manifest = {
    ...built,
    hash: binary.hash,
    dependencies: dependencies.map((path) => [
      relative(disk.folder, path),
      disk.hashes.get(disk.identities.get(path) ?? path),
    ]),
  }
  if (disk.isSettled) cache.set(key, Buffer.from(JSON.stringify(manifest)))
  return { ...built, binary, dependencies }
}
