const webpack = require('webpack');

const config = {
  mode: 'production',
  devtool: 'source-map',
  entry: './src/index.js',
  module: { rules: [{ test: /src.*\.js$/, use: './stamp-loader.js' }] },
};

webpack(config, (error, stats) => {
  if (error) throw error;
  console.log(stats.toString());
  process.exitCode = stats.hasErrors() ? 1 : 0;
});
