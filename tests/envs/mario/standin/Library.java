package org.objectweb.asm;

/** Stands for the library that the benchmark needs at its first reset. */
public final class Library {}
