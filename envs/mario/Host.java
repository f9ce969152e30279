import java.io.OutputStream;
import java.io.PrintStream;
import java.io.StringReader;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.InetAddress;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.Callable;
import py4j.GatewayServer;

/**
 * Plays many games of the Mario AI Benchmark, and writes their state into memory that it shares
 * with Python. It reaches the benchmark by reflection, so it compiles without it.
 *
 * <p>Each public method returns null, or what went wrong.
 */
public final class Host {
    private final ClassLoader loader;
    private Benchmark benchmark;
    private Memory memory;
    private Game[] games;

    /** The arguments are Python's process id, then the benchmark's jars and folders as URLs. */
    public static void main(String[] arguments) throws Exception {
        URL[] classpath = new URL[arguments.length - 1];
        for (int i = 0; i < classpath.length; i++) {
            classpath[i] = java.net.URI.create(arguments[i + 1]).toURL();
        }
        String token = UUID.randomUUID().toString();
        GatewayServer server = new GatewayServer.GatewayServerBuilder(new Host(classpath))
                .javaAddress(InetAddress.getByName("127.0.0.1")).javaPort(0).authToken(token)
                .build();
        server.start();
        System.out.println("\nlistening " + server.getListeningPort() + " " + token);
        System.setOut(new PrintStream(OutputStream.nullOutputStream())); // nobody reads it now

        // The pipe closes with Python, unless a forked child holds it open; hence both watches.
        Runnable halt = () -> Runtime.getRuntime().halt(0);
        ProcessHandle.of(Long.parseLong(arguments[0]))
                .ifPresent(python -> python.onExit().thenRun(halt));
        System.in.transferTo(OutputStream.nullOutputStream());
        halt.run();
    }

    private Host(URL[] classpath) {
        loader = new URLClassLoader(classpath);
    }

    /** Map the shared file. The layout is lines of name=number; `tiles` maps raw tiles to ours. */
    public synchronized String share(String file, String layout, byte[] tiles) {
        return attempt(() -> memory = new Memory(Path.of(file), layout, tiles));
    }

    /** Find the benchmark's classes. */
    public synchronized String load(int lanes) {
        games = new Game[lanes];
        return attempt(() -> benchmark = new Benchmark(loader));
    }

    /** Start a level in each of the first `count` listed lanes. */
    public synchronized String reset(int count, String flags, boolean enemies) {
        return attempt(() -> {
            for (int i = 0; i < count; i++) {
                int lane = memory.lane(i);
                if (games[lane] == null) games[lane] = new Game(benchmark, memory, lane);
                games[lane].reset(flags + " -ls " + memory.levelSeed(lane), enemies);
            }
            return null;
        });
    }

    /** Play one tick in each of the first `count` listed lanes. */
    public synchronized String step(int count) {
        return attempt(() -> {
            for (int i = 0; i < count; i++) games[memory.lane(i)].step();
            return null;
        });
    }

    private static String attempt(Callable<?> work) {
        try {
            work.call();
            return null;
        } catch (Throwable failure) {
            while (failure.getCause() != null) failure = failure.getCause();
            return failure.toString();
        }
    }
}

/** The shared memory, and where each thing is in it. The names are those of scene.py. */
final class Memory {
    final ByteBuffer bytes;
    final byte[] tileOf;
    final int lanes, levelSeeds, players, creatures, tiles, spawns, playerSize, creatureSize;
    final int x, y, vx, vy, ticks, columns, exitColumn, exitRow, count, status, keys, facing;
    final int onGround, mayJump, canFire, large, jump;
    final int creatureX, creatureY, creatureVy, kind, creatureFacing, winged;
    final int rows, length, maxCreatures, lastTick, playing, won, lost, timedOut;
    private final Properties layout = new Properties();

    Memory(Path file, String text, byte[] tileOf) throws Exception {
        try (FileChannel channel =
                FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            bytes = channel.map(FileChannel.MapMode.READ_WRITE, 0, channel.size())
                    .order(ByteOrder.nativeOrder());
        }
        this.tileOf = tileOf;
        layout.load(new StringReader(text));
        lanes = at("lanes"); levelSeeds = at("level_seeds"); players = at("players");
        creatures = at("creatures"); tiles = at("tiles"); spawns = at("spawns");
        playerSize = at("player"); creatureSize = at("creature");
        x = at("player.x"); y = at("player.y"); vx = at("player.vx"); vy = at("player.vy");
        ticks = at("player.ticks"); columns = at("player.columns");
        exitColumn = at("player.exit_column"); exitRow = at("player.exit_row");
        count = at("player.creatures"); status = at("player.status"); keys = at("player.keys");
        facing = at("player.facing"); onGround = at("player.on_ground");
        mayJump = at("player.may_jump"); canFire = at("player.can_fire");
        large = at("player.large"); jump = at("player.jump");
        creatureX = at("creature.x"); creatureY = at("creature.y");
        creatureVy = at("creature.vy"); kind = at("creature.kind");
        creatureFacing = at("creature.facing"); winged = at("creature.winged");
        rows = at("rows"); length = at("length"); maxCreatures = at("max_creatures");
        lastTick = at("last_tick");
        playing = at("playing"); won = at("won"); lost = at("lost"); timedOut = at("timed_out");
    }

    private int at(String name) {
        return Integer.parseInt(layout.getProperty(name));
    }

    int lane(int index) {
        return bytes.getInt(lanes + 4 * index);
    }

    int levelSeed(int lane) {
        return bytes.getInt(levelSeeds + 4 * lane);
    }

    void putFlag(int place, boolean flag) {
        bytes.put(place, (byte) (flag ? 1 : 0));
    }
}

/** The parts of the benchmark that we use. */
final class Benchmark {
    static final int DEAD = 0, WON = 1, MUSHROOM = 2, FIRE_FLOWER = 3, PRINCESS = 49;
    final Constructor<?> environment, options;
    final Method reset, performAction, tick, getMario, getLevel, getSprites, templateType;
    final Field x, y, xa, ya, kind, winged, map, spriteTemplates, xExit, yExit;
    final Field status, facing, onGround, mayJump, ableToShoot, large, jumpTime, collisions;
    final Breed[] enemies;
    /** The benchmark keeps part of a game's state in these, so each game needs its own values. */
    final Field[] statics;

    /** A class of enemy. They have these fields in common, but no superclass that has them. */
    static final class Breed {
        final Class<?> type;
        final Field facing, deadTime;

        Breed(Class<?> type) throws Exception {
            this.type = type;
            facing = field(type, "facing");
            deadTime = field(type, "deadTime");
        }
    }

    Benchmark(ClassLoader loader) throws Exception {
        String root = "ch.idsia.benchmark.mario.", sprites = root + "engine.sprites.";
        Class<?> game = loader.loadClass(root + "environments.MarioEnvironment");
        Class<?> flags = loader.loadClass("ch.idsia.tools.MarioAIOptions");
        Class<?> level = loader.loadClass(root + "engine.level.Level");
        Class<?> scene = loader.loadClass(root + "engine.LevelScene");
        Class<?> sprite = loader.loadClass(sprites + "Sprite");
        Class<?> mario = loader.loadClass(sprites + "Mario");
        Class<?> enemy = loader.loadClass(sprites + "Enemy");

        environment = game.getDeclaredConstructor(); // private: it is meant to be a singleton
        environment.setAccessible(true);
        options = flags.getConstructor(String.class);
        reset = method(game, "reset", flags);
        performAction = method(game, "performAction", boolean[].class);
        tick = method(game, "tick");
        getMario = method(game, "getMario");
        getLevel = method(game, "getLevel");
        getSprites = method(game, "getSprites");
        templateType = method(loader.loadClass(root + "engine.level.SpriteTemplate"), "getType");

        x = field(sprite, "x"); y = field(sprite, "y");
        xa = field(sprite, "xa"); ya = field(sprite, "ya");
        kind = field(sprite, "kind"); winged = field(enemy, "winged");
        map = field(level, "map"); spriteTemplates = field(level, "spriteTemplates");
        xExit = field(level, "xExit"); yExit = field(level, "yExit");
        status = field(mario, "status"); facing = field(mario, "facing");
        onGround = field(mario, "onGround"); mayJump = field(mario, "mayJump");
        ableToShoot = field(mario, "ableToShoot"); large = field(mario, "large");
        jumpTime = field(mario, "jumpTime"); collisions = field(mario, "collisionsWithCreatures");
        enemies = new Breed[] {
            new Breed(enemy),
            new Breed(loader.loadClass(sprites + "Shell")),
            new Breed(loader.loadClass(sprites + "BulletBill")),
        };

        List<Field> found = new ArrayList<>();
        for (Class<?> type : List.of(mario, sprite, scene)) {
            for (Field field : type.getDeclaredFields()) {
                int modifiers = field.getModifiers();
                if (Modifier.isStatic(modifiers) && !Modifier.isFinal(modifiers)) {
                    found.add(field(type, field.getName()));
                }
            }
        }
        statics = found.toArray(new Field[0]);
    }

    static Field field(Class<?> type, String name) throws Exception {
        Field field = type.getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }

    static Method method(Class<?> type, String name, Class<?>... parameters) throws Exception {
        Method method = type.getMethod(name, parameters);
        method.setAccessible(true);
        return method;
    }
}

/** One lane's game. */
final class Game {
    /** Columns on each side of the player that are kept up to date: half a screen, and one. */
    private static final int NEARBY = 11;
    private final Benchmark api;
    private final Memory out;
    private final int lane, player;
    private final Object environment;
    private final Object[] statics;
    private final boolean[] keys = new boolean[6];
    private Object mario;
    private byte[][] map, written;
    private int ticks;

    Game(Benchmark api, Memory out, int lane) throws Exception {
        this.api = api;
        this.out = out;
        this.lane = lane;
        player = out.players + lane * out.playerSize;
        environment = api.environment.newInstance();
        statics = new Object[api.statics.length];
    }

    void reset(String flags, boolean enemies) throws Exception {
        // A new options object each time: reset(String) would keep every string for ever.
        api.reset.invoke(environment, api.options.newInstance(flags));
        saveStatics();
        ticks = 0;
        mario = api.getMario.invoke(environment);
        Object level = api.getLevel.invoke(environment);
        map = (byte[][]) api.map.get(level);
        written = new byte[map.length][];
        writeTiles(0, out.length - 1);
        Object[][] templates = (Object[][]) api.spriteTemplates.get(level);
        for (int column = 0; column < out.length; column++) {
            if (!enemies) Arrays.fill(templates[column], null); // "-le off" spares tube flowers
            for (int row = 0; row < out.rows; row++) {
                Object template = templates[column][row];
                int kind = template == null ? 0 : (Integer) api.templateType.invoke(template);
                if (kind == Benchmark.PRINCESS) kind = 0;
                out.bytes.put(out.spawns + place(column, row), (byte) kind);
            }
        }
        out.bytes.putInt(player + out.columns, out.length);
        out.bytes.putInt(player + out.exitColumn, api.xExit.getInt(level));
        out.bytes.putInt(player + out.exitRow, api.yExit.getInt(level));
        write();
    }

    void step() throws Exception {
        int mask = out.bytes.get(player + out.keys);
        for (int key = 0; key < keys.length; key++) keys[key] = (mask >> key & 1) == 1;
        for (int i = 0; i < statics.length; i++) api.statics[i].set(null, statics[i]);
        api.performAction.invoke(environment, (Object) keys);
        api.tick.invoke(environment);
        saveStatics();
        ticks++;
        write();
    }

    private void saveStatics() throws Exception {
        for (int i = 0; i < statics.length; i++) statics[i] = api.statics[i].get(null);
    }

    private void write() throws Exception {
        float x = api.x.getFloat(mario);
        out.bytes.putFloat(player + out.x, x);
        out.bytes.putFloat(player + out.y, api.y.getFloat(mario));
        out.bytes.putFloat(player + out.vx, api.xa.getFloat(mario));
        out.bytes.putFloat(player + out.vy, api.ya.getFloat(mario));
        out.bytes.putInt(player + out.ticks, ticks);
        out.bytes.put(player + out.status, (byte) status());
        out.bytes.put(player + out.facing, (byte) api.facing.getInt(mario));
        out.bytes.put(player + out.jump, (byte) api.jumpTime.getInt(mario));
        out.putFlag(player + out.onGround, api.onGround.getBoolean(mario));
        out.putFlag(player + out.mayJump, api.mayJump.getBoolean(mario));
        out.putFlag(player + out.canFire, api.ableToShoot.getBoolean(mario));
        out.putFlag(player + out.large, api.large.getBoolean(null));
        writeCreatures();
        int column = (int) x / 16;
        writeTiles(Math.max(column - NEARBY, 0), Math.min(column + NEARBY, out.length - 1));
    }

    /** A grown Mario would survive a hit, but here any hit ends the episode. */
    private int status() throws Exception {
        int status = api.status.getInt(mario);
        if (status == Benchmark.WON) return out.won;
        if (status == Benchmark.DEAD) return ticks >= out.lastTick ? out.timedOut : out.lost;
        return api.collisions.getInt(null) > 0 ? out.lost : out.playing;
    }

    /** From the sprites, since unseeded sparkles erase cells of the benchmark's own enemy grid. */
    private void writeCreatures() throws Exception {
        int count = 0;
        for (Object sprite : (List<?>) api.getSprites.invoke(environment)) {
            byte kind = api.kind.getByte(sprite);
            Benchmark.Breed breed = null;
            for (Benchmark.Breed known : api.enemies) {
                if (known.type.isInstance(sprite)) breed = known;
            }
            boolean listed = breed == null
                    ? kind == Benchmark.MUSHROOM || kind == Benchmark.FIRE_FLOWER
                    : breed.deadTime.getInt(sprite) == 0;
            if (!listed || count == out.maxCreatures) continue;
            int slot = out.creatures + (lane * out.maxCreatures + count++) * out.creatureSize;
            out.bytes.putFloat(slot + out.creatureX, api.x.getFloat(sprite));
            out.bytes.putFloat(slot + out.creatureY, api.y.getFloat(sprite));
            out.bytes.putFloat(slot + out.creatureVy, api.ya.getFloat(sprite));
            out.bytes.put(slot + out.kind, kind);
            int facing = breed == null ? 0 : breed.facing.getInt(sprite);
            out.bytes.put(slot + out.creatureFacing, (byte) facing);
            boolean mayFly = api.winged.getDeclaringClass().isInstance(sprite);
            out.putFlag(slot + out.winged, mayFly && api.winged.getBoolean(sprite));
        }
        out.bytes.putInt(player + out.count, count);
    }

    private void writeTiles(int first, int last) {
        for (int column = first; column <= last; column++) {
            if (Arrays.equals(map[column], written[column])) continue;
            written[column] = map[column].clone();
            for (int row = 0; row < out.rows; row++) {
                out.bytes.put(out.tiles + place(column, row), out.tileOf[map[column][row] & 255]);
            }
        }
    }

    private int place(int column, int row) {
        return (lane * out.length + column) * out.rows + row;
    }
}
