import java.io.FileReader;
import weka.classifiers.trees.J48;
import weka.core.Instances;

/** For each line "FILE OPTIONS..." given, print J48's tree and its probability for each row. */
public class J48Trees {
    public static void main(String[] cases) throws Exception {
        for (String line : cases) {
            String[] words = line.split(" ");
            Instances data = new Instances(new FileReader(words[0]));
            data.setClassIndex(data.numAttributes() - 1);
            J48 tree = new J48();
            tree.setOptions(java.util.Arrays.copyOfRange(words, 1, words.length));
            tree.buildClassifier(data);
            System.out.println(tree);
            System.out.print("PROBABILITIES");
            for (int row = 0; row < data.numInstances(); row++) {
                System.out.print(" " + tree.distributionForInstance(data.instance(row))[0]);
            }
            System.out.println("\nEND");
        }
    }
}
