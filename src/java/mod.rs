//! The JDK: finding it, compiling with it and starting its JVM.
