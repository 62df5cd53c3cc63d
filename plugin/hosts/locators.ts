// A module cannot know which chunk it will be in. So it calls a function that gives its addon's place, and
// each finished chunk gets that function appended: relative, whatever the public path, and plain to file tracers.
import { posix } from 'node:path'

const locator = /__kal_addon_(\w+)_([\da-f]{12})\b/g

export const locatorCall = (fileName: string): string =>
  `__kal_addon_${fileName.replace(/\.node$/, '').replace('.', '_')}()`

/** The code to append to a chunk. Addons go in the output's top folder. */
export function locatorsFor(code: string, chunkName: string, isModule: boolean): string {
  const found = new Map(Array.from(code.matchAll(locator), ([name, stem, hash]) => [name, `${stem}.${hash}.node`]))
  const functions = Array.from(found, ([name, addon]) => {
    const path = posix.relative(posix.dirname(`/${chunkName}`), `/${addon}`)
    return `\nfunction ${name}() { return ${isModule ? `new URL("./${path}", import.meta.url)` : `__dirname + "/${path}"`} }`
  })
  return functions.join('')
}
