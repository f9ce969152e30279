package ch.idsia.benchmark.mario.engine.sprites;

public final class Enemy extends Sprite {
    int facing = -1, deadTime;
    boolean winged;

    public Enemy() {
        super(80, 72);
    }
}
