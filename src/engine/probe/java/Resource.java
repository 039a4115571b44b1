package racecheck;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;

/** A file from the program's class path, served from memory. */
final class Resource extends URLStreamHandler {
    private final byte[] bytes;

    private Resource(byte[] bytes) {
        this.bytes = bytes;
    }

    /** The constructor's successor came with JDK 20. */
    @SuppressWarnings("deprecation")
    static URL url(String name, byte[] bytes) {
        try {
            return new URL("resource", "", -1, "/" + name, new Resource(bytes));
        } catch (MalformedURLException impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    @Override
    protected URLConnection openConnection(URL url) {
        return new URLConnection(url) {
            @Override public void connect() {}
            @Override public InputStream getInputStream() { return new ByteArrayInputStream(bytes); }
        };
    }
}
