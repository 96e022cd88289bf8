import java.io.*;
import java.math.BigInteger;
import java.util.*;
import java.util.stream.Collectors;

/** This is only compiled, never run. It uses what submissions usually do, so that javac loads the same classes. */
public class Sample {
    public static void main(String[] arguments) throws IOException {
        Scanner scanner = new Scanner(new ByteArrayInputStream("1 2 3 word\nline\n".getBytes()));
        int count = scanner.nextInt();
        List<Long> numbers = new ArrayList<>(Arrays.asList(scanner.nextLong(), 1L));
        double ratio = scanner.nextDouble();
        String text = scanner.next() + scanner.nextLine() + scanner.hasNext();
        BufferedReader reader = new BufferedReader(new InputStreamReader(System.in));
        StreamTokenizer tokens = new StreamTokenizer(reader);

        Collections.sort(numbers);
        numbers.sort((a, b) -> Long.compare(b, a));
        Map<String, Object> collections = new HashMap<>();
        collections.put("sets", Arrays.asList(new TreeSet<>(numbers), new HashSet<>(numbers)));
        collections.put("queues", Arrays.asList(new PriorityQueue<>(numbers), new LinkedList<>(numbers)));

        PrintWriter out = new PrintWriter(new BufferedWriter(new OutputStreamWriter(System.out)));
        out.println(count + " " + tokens.lineno() + new StringTokenizer(text).nextToken() + collections);
        out.printf("%d %.3f %s%n", count, ratio, BigInteger.TEN.pow(count));
        out.println(Arrays.stream("1 2".split("\\s+")).mapToInt(Integer::parseInt).boxed().map(String::valueOf).collect(Collectors.joining(" ")));
        out.flush();
    }
}
