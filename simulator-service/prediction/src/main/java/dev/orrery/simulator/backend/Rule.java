package dev.orrery.simulator.backend;

import dev.orrery.model.problem.Names;
import dev.orrery.model.problem.Problem;
import java.util.Optional;
import java.util.stream.Stream;

/** What the protocol asks of a back end. */
enum Rule {
    ALIVE("Takes the call, and keeps it open until Orrery closes its side."),
    ANSWERS("Answers each turn in time."),
    MONOTONIC("Never answers with a time before the turn's start."),
    BOUNDED("Never runs past the turn's bound."),
    ADVANCES("Runs to the bound unless a message completes."),
    KNOWN("Completes only messages that were started."),
    ONCE("Completes each message once."),
    COMPLETES("Completes a message when there is no bound."),
    ENDS("Sends nothing but answers, and ends the call with OK when Orrery closes its side."),
    FIRST("Stops at the first instant at which a message completes."),
    PHYSICAL("Moves no more over a link than its rate allows, and no sooner than its latency if it models that."),
    JUMPS("Starts messages at the turn's time, also after a time with nothing in flight."),
    RESUMES("Gives the same times wherever the bounds fall."),
    GATHERS("Takes a turn that comes in several requests."),
    REPEATS("Gives the same times for the same run, also after an abandoned one."),
    ISOLATES("Keeps runs that are open at once apart.");

    private static final String KEY = "rule";

    final String statement;

    Rule(String statement) {
        this.statement = statement;
    }

    /** The rule whose breach this is, if it is one. */
    static Optional<Rule> brokenIn(Problem problem) {
        return Stream.of(values())
                .filter(rule -> rule.label().equals(problem.metadata().get(KEY)))
                .findFirst();
    }

    /** A breach as a sentence of its own. */
    static String deedIn(Problem breach) {
        return "It " + breach.metadata().get("deed") + ".";
    }

    String label() {
        return Names.normalise(name());
    }

    /** The deed is the rest of a sentence about the back end. */
    Problem brokenBy(String backend, String deed) {
        return Problem.unavailable(
                        "BACKEND_FAILED",
                        "The network back end \"" + backend + "\" " + deed + ". That breaks the rule \"" + label()
                                + "\"; \"orrery backend check\" tests them all.")
                .with("backend", backend)
                .with("deed", deed)
                .with(KEY, label());
    }
}
