// Under Plug'n'Play, Next's command has no path that is known beforehand.
require('next/dist/bin/next');
