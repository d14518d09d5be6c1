import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.List;
import weka.classifiers.AbstractClassifier;
import weka.classifiers.Classifier;
import weka.core.Attribute;
import weka.core.DenseInstance;
import weka.core.Instances;

/**
 * Times one Weka learner in a warm JVM, for trees.py.
 *
 * <p>Arguments: the learner's class, the numbers of rows and input columns, and "classes" or
 * "numbers". Standard input holds the training rows and then as many test rows, as big-endian
 * doubles with the target last. Prints the least CPU seconds of a fit, then the test predictions.
 * Only the fitting thread is timed, so compilation and garbage collection are free for Weka.
 */
public class WekaTimer {
    private static final ThreadMXBean CLOCK = ManagementFactory.getThreadMXBean();

    public static void main(String[] args) throws Exception {
        int nRows = Integer.parseInt(args[1]);
        ArrayList<Attribute> columns = new ArrayList<>();
        for (int j = 0; j < Integer.parseInt(args[2]); j++) {
            columns.add(new Attribute("x" + j));
        }
        boolean classes = args[3].equals("classes");
        columns.add(classes ? new Attribute("y", List.of("0", "1")) : new Attribute("y"));
        DataInputStream input = new DataInputStream(new BufferedInputStream(System.in));
        Instances train = read(input, columns, nRows);
        Instances test = read(input, columns, nRows);

        Classifier model = AbstractClassifier.forName(args[0], new String[0]);
        fastestFit(model, new Instances(train, 0, Math.min(nRows, 1000)), 2.0);
        StringBuilder output = new StringBuilder().append(fastestFit(model, train, 1.0));
        for (int i = 0; i < nRows; i++) {
            output.append(' ').append(model.classifyInstance(test.instance(i)));
        }
        System.out.println(output);
    }

    private static Instances read(DataInputStream input, ArrayList<Attribute> columns, int nRows)
            throws IOException {
        Instances table = new Instances("table", columns, nRows);
        table.setClassIndex(columns.size() - 1);
        for (int i = 0; i < nRows; i++) {
            double[] row = new double[columns.size()];
            for (int j = 0; j < row.length; j++) {
                row[j] = input.readDouble();
            }
            table.add(new DenseInstance(1, row));
        }
        return table;
    }

    private static double fastestFit(Classifier model, Instances table, double budget)
            throws Exception {
        double fastest = Double.POSITIVE_INFINITY;
        for (double spent = 0; spent < budget; ) {
            long start = CLOCK.getCurrentThreadCpuTime();
            model.buildClassifier(table);
            double seconds = (CLOCK.getCurrentThreadCpuTime() - start) / 1e9;
            fastest = Math.min(fastest, seconds);
            spent += seconds;
        }
        return fastest;
    }
}
