package ch.idsia.benchmark.mario.engine.sprites;

public final class Mario extends Sprite {
    public static boolean large;
    public static int collisionsWithCreatures;
    public int status = 2, facing = 1, jumpTime;
    public boolean onGround = true, mayJump, ableToShoot;

    public Mario() {
        super(-31, 32);
    }
}
