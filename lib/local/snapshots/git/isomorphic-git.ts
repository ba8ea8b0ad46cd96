// The parts of isomorphic-git in use. Import this module lazily: a small save cannot afford to load
// it. The package itself cannot be imported that way, since the bundle gives only its default.
export { indexPack, listFiles, readObject } from 'isomorphic-git';
