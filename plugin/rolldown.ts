import type { Plugin } from 'rolldown'
import { unplugin } from './hosts/factory.ts'
import type { Options } from './options.ts'

export default unplugin.rolldown as (options?: Options) => Plugin
