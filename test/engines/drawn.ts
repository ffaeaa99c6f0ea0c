export { drawnBy } from '../../verify/drawn.js';
