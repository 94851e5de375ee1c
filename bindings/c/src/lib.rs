//! faceswarm for C.
