import java.io.IOException;
import java.io.PrintStream;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs the named JUnit classes, and adds each result to $REPORT at once, so that a crash loses only the later ones. */
public class RunTests implements TestExecutionListener {
    private final PrintStream report = new PrintStream(System.getenv("REPORT"), "UTF-8");
    private boolean hasFailed;

    private RunTests() throws IOException {}

    public static void main(String[] classes) throws IOException {
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request();
        for (String name : classes) {
            request.selectors(DiscoverySelectors.selectClass(name));
        }
        RunTests listener = new RunTests();
        LauncherFactory.create().execute(request.build(), listener);
        System.exit(listener.hasFailed ? 1 : 0);
    }

    @Override
    public void executionSkipped(TestIdentifier test, String reason) {
        write("ok - " + name(test) + " # SKIP", "");
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        if (result.getStatus() == TestExecutionResult.Status.FAILED) {
            hasFailed = true;
            write("not ok - " + name(test), result.getThrowable().map(Throwable::toString).orElse(""));
        } else if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
            executionSkipped(test, "");
        } else if (test.isTest()) {
            write("ok - " + name(test), "");
        }
    }

    private static String name(TestIdentifier test) {
        String owner = test.getSource()
                .filter(MethodSource.class::isInstance)
                .map(source -> ((MethodSource) source).getClassName() + ".")
                .orElse("");
        return owner + test.getLegacyReportingName();
    }

    private synchronized void write(String line, String details) {
        report.println(line);
        details.lines().forEach(detail -> report.println("# " + detail));
        report.flush();
    }
}
