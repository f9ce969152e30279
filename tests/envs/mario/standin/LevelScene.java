package ch.idsia.benchmark.mario.engine;

public final class LevelScene {
    public static int ticksLeft;
}
