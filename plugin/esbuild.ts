import type { Plugin } from 'esbuild'
import { unplugin } from './hosts/factory.ts'
import type { Options } from './options.ts'

export default unplugin.esbuild as (options?: Options) => Plugin
