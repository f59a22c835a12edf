import java.util.Random;
import weka.classifiers.trees.J48;
import weka.core.Instances;
import weka.core.converters.ConverterUtils.DataSource;

/** BBF-I on Weka's J48, ten rounds of ten trees. Prints each file's best warm time in seconds. */
public class BoostedJ48 {
    static double secondsToFilter(Instances data) throws Exception {
        long start = System.nanoTime();
        Random random = new Random(0);
        int[] wrong = new int[data.numInstances()];
        double[] weights = new double[wrong.length];
        for (int round = 0; round < 10; round++) {
            for (int row = 0; row < wrong.length; row++) weights[row] = Math.exp(-wrong[row]);
            for (int model = 0; model < 10; model++) {
                J48 tree = new J48();
                tree.buildClassifier(data.resampleWithWeights(random, weights));
                for (int row = 0; row < wrong.length; row++) {
                    if (tree.classifyInstance(data.instance(row)) != data.instance(row).classValue()) {
                        wrong[row]++;
                    }
                }
            }
        }
        return (System.nanoTime() - start) / 1e9;
    }

    public static void main(String[] files) throws Exception {
        for (String file : files) {
            Instances data = DataSource.read(file);
            data.setClassIndex(data.numAttributes() - 1);
            double best = Double.MAX_VALUE;
            for (double spent = 0; spent < 3; ) {
                double seconds = secondsToFilter(data);
                best = Math.min(best, seconds);
                spent += seconds;
            }
            System.out.println(best);
        }
    }
}
