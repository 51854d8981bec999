<author lang="en"><documents>
<document><![CDATA[again morning craic old really rain with 🌵 again @demo]]></document>
<document><![CDATA[the 🌵 the my a loonie again 2017]]></document>
<document><![CDATA[again craic #alfa with long the work good https://example.org/p]]></document>
<document><![CDATA[home at brekkie my zig good work long work my &amp;]]></document>
<document><![CDATA[work train rain craic 🌵 the @demo]]></document>
<document><![CDATA[good at zag good servo good today :)]]></document>
<document><![CDATA[hurling work good zig my new new today !!!]]></document>
<document><![CDATA[morning #beta good hurling old morning so :)]]></document>
<document><![CDATA[night really yoke zag really a rain :)]]></document>
<document><![CDATA[old rain morning new 🌵 again old my yoke a &amp;]]></document>
</documents></author>
