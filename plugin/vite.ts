import type { Plugin } from 'vite'
import { unplugin } from './hosts/factory.ts'
import type { Options } from './options.ts'

export default unplugin.vite as (options?: Options) => Plugin
