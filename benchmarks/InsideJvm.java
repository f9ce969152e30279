import ch.idsia.benchmark.mario.environments.MarioEnvironment;
import ch.idsia.tools.MarioAIOptions;

/** The limit for any bridge: one hopping Mario, observed and played without leaving Java. */
public final class InsideJvm {
    /** Print the CPU seconds a step of each round. The arguments are the rounds and their steps. */
    public static void main(String[] arguments) {
        int rounds = Integer.parseInt(arguments[0]), steps = Integer.parseInt(arguments[1]);
        MarioEnvironment game = MarioEnvironment.getInstance();
        boolean[] keys = {false, true, false, false, false, false};
        int seed = 0;
        for (int round = 0; round < rounds; round++) {
            double start = cpuSeconds();
            for (int step = 0; step < steps; step++) {
                if (step == 0 || game.isLevelFinished()) {
                    game.reset(new MarioAIOptions("-vis off -mm 0 -rfw 5 -rfh 5 -ls " + seed++));
                }
                game.getLevelSceneObservationZ(1);
                game.getEnemiesObservationZ(1);
                int[] state = game.getMarioState();
                keys[3] = state[3] == 1 || state[2] == 0;
                game.performAction(keys);
                game.tick();
            }
            System.out.println("seconds " + (cpuSeconds() - start) / steps);
        }
    }

    private static double cpuSeconds() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos() / 1e9;
    }
}
