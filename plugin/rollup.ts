import type { Plugin } from 'rollup'
import { unplugin } from './hosts/factory.ts'
import type { Options } from './options.ts'

export default unplugin.rollup as (options?: Options) => Plugin
