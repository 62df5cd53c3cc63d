export { gulpPlugin as default } from './hosts/gulp.ts'
