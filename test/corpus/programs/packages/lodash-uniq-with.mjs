import _ from 'lodash';
const points = _.times(1500, (i) => ({ x: i % 1200, y: i % 3 }));
const distinct = _.uniqWith(points, _.isEqual); // FIX
console.log(_.sortBy(distinct, 'x').length);
