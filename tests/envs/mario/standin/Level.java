package ch.idsia.benchmark.mario.engine.level;

/** Flat ground with a gap in column 5 and a brick in column 3. */
public final class Level {
    public final byte[][] map;
    public final Object[][] spriteTemplates;
    public final int xExit, yExit = 13;

    public Level(int length) {
        map = new byte[length][15];
        spriteTemplates = new Object[length][15];
        xExit = length - 1;
        for (byte[] column : map) column[14] = -127;
        map[5][14] = 0;
        map[3][13] = 16;
        spriteTemplates[4][13] = new SpriteTemplate();
    }
}

final class SpriteTemplate {
    public int getType() {
        return 80;
    }
}
