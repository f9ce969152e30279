package ch.idsia.benchmark.mario.environments;

import ch.idsia.benchmark.mario.engine.LevelScene;
import ch.idsia.benchmark.mario.engine.level.Level;
import ch.idsia.benchmark.mario.engine.sprites.Enemy;
import ch.idsia.benchmark.mario.engine.sprites.Mario;
import ch.idsia.benchmark.mario.engine.sprites.Sprite;
import ch.idsia.tools.MarioAIOptions;
import java.util.List;

/**
 * A stand-in with the benchmark's names and its habit of static state, and a trivial game: the
 * player slides at 1 + seed % 4 pixels a tick toward one enemy, which the jump key passes over.
 */
public final class MarioEnvironment {
    private Level level;
    private Mario mario;
    private Enemy enemy;
    private boolean[] keys;

    private MarioEnvironment() {
        System.out.println("a banner ".repeat(10_000)); // more than a pipe holds
    }

    public void reset(MarioAIOptions options) {
        new org.objectweb.asm.Library();
        int seed = options.get("-ls");
        if (seed == 666) throw new IllegalStateException("an unlucky seed");
        level = new Level(options.get("-ll"));
        mario = new Mario();
        enemy = new Enemy();
        Sprite.speed = 1 + Math.floorMod(seed, 4);
        Mario.collisionsWithCreatures = 0;
        LevelScene.ticksLeft = 15 * options.get("-tl");
    }

    public void performAction(boolean[] keys) {
        this.keys = keys;
    }

    public void tick() {
        mario.xa = Sprite.speed * ((keys[1] ? 1 : 0) - (keys[0] ? 1 : 0));
        mario.x = Math.max(mario.x + mario.xa, 0);
        mario.onGround = !keys[3];
        mario.jumpTime = keys[3] ? 6 : 0;
        enemy.ya = keys[3] ? -5 : 0;
        if (keys[2]) level.map[3][13] = 0; // a brick breaks
        if (mario.onGround && Math.abs(mario.x - enemy.x) < 4) Mario.collisionsWithCreatures++;
        if (mario.x >= 16 * level.xExit) mario.status = 1;
        if (--LevelScene.ticksLeft == 0) mario.status = 0;
    }

    public Mario getMario() {
        return mario;
    }

    public Level getLevel() {
        return level;
    }

    public List<Sprite> getSprites() {
        return List.of(mario, enemy, new Sprite(22, 16));
    }
}
