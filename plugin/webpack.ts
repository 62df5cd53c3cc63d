import type { WebpackPluginInstance } from 'webpack'
import { unplugin } from './hosts/factory.ts'
import type { Options } from './options.ts'

export default unplugin.webpack as (options?: Options) => WebpackPluginInstance
