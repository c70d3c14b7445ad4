// sharp, an addon that works on libuv's pool and on threads of its own.
export const sharp = {
  app: 'sharp',
  packages: ['sharp'],
  drive: (trial) => trial.run('resize', ['thumbnails.js'], { file: 'app/thumbnails.js' }),
  plain: { 'file app/thumbnail.webp': /WEBP/, 'resize status': /^0$/ },
};
