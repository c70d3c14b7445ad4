import('./greeting.js').then(({ greet }) => console.log(greet('webpack')));
