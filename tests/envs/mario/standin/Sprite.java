package ch.idsia.benchmark.mario.engine.sprites;

public class Sprite {
    public static float speed;
    public byte kind;
    public float x, y = 223, xa, ya;

    public Sprite(int kind, float x) {
        this.kind = (byte) kind;
        this.x = x;
    }
}

final class Shell {
    int facing, deadTime;
}

final class BulletBill {
    int facing, deadTime;
}
