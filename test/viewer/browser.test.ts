// The suites of browser/ are one test file, so that they share one browser and one recording.
import './browser/views';
import './browser/flame';
import './browser/drags';
import './browser/diff';
import './browser/gaps';
import './browser/hostile';
import './browser/pool';
import './browser/edges';
import './browser/labels';
import './browser/memory';
import './browser/following';
import './browser/history';
import './browser/search';
import './browser/filters';
import './browser/widths';
import './browser/one-answer';
import './browser/worker';
