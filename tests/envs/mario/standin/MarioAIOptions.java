package ch.idsia.tools;

import java.util.List;

public final class MarioAIOptions {
    private final List<String> words;

    public MarioAIOptions(String flags) {
        if (!flags.contains("-vis off")) throw new IllegalStateException("no window here");
        words = List.of(flags.split(" "));
    }

    public int get(String flag) {
        return Integer.parseInt(words.get(words.indexOf(flag) + 1));
    }
}
